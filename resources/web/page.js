// Steps through the frames that hmmgui/export/web.py packed. All of their markup was escaped there.
(async () => {
  const part = (id) => document.getElementById(id);
  const packed = Uint8Array.from(atob(part("data").textContent), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { lines, stops } = JSON.parse(await new Response(unpacked).text());
  const frames = stops.flatMap((stop, number) => stop.frames.map((frame, step) => ({ ...frame, number, step })));
  const firstOf = (number) => frames.findIndex((frame) => frame.number === number);
  let at = -1;

  function fill(id, numbers) {
    const element = part(id);
    const html = numbers.map((number) => lines[number]).join("\n");
    if (element.shown !== html) element.innerHTML = element.shown = html;
    element.hidden = !html;
    // A plot has ids of its own, so it is shown as an image.
    for (const plot of element.querySelectorAll("img[data-svg]:not([src])")) {
      plot.src = "data:image/svg+xml," + encodeURIComponent(plot.dataset.svg);
    }
  }

  function go(index) {
    index = Math.max(0, Math.min(index, frames.length - 1));
    if (index === at) return;
    const frame = frames[index];
    const stop = stops[frame.number];
    if (frames[at]?.number !== frame.number) scrollTo(0, 0);
    at = index;
    fill("title", stop.heading);
    fill("text", stop.text);
    for (const id of ["model", "page", "working"]) fill(id, frame[id]);
    part("working").scrollTop = 0;
    for (const row of document.querySelectorAll(".tables .chosen")) {
      const box = row.closest(".tables");
      box.scrollTop += row.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
    }
    part("caption").textContent = frame.caption;
    part("stops").selectedIndex = frame.number;
    part("slider").value = at;
    part("back").disabled = at === 0;
    part("next").disabled = at === frames.length - 1;
    try {
      history.replaceState(null, "", `#${frame.number + 1}.${frame.step + 1}`);
    } catch {
      // Safari limits how often, and a sandboxed frame forbids it.
    }
  }

  function followAddress() {
    const [number, step] = location.hash.slice(1).split(".").map((text) => parseInt(text, 10) - 1);
    go(stops[number] ? firstOf(number) + Math.max(0, Math.min(step || 0, stops[number].frames.length - 1)) : 0);
  }

  function move(direction, wholeStop) {
    const number = frames[at].number + direction;
    if (!wholeStop) go(at + direction);
    else if (stops[number]) go(firstOf(number));
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const direction = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
    if (direction) move(direction, event.shiftKey);
    else if (event.key === " " && !event.target.closest("button, select")) move(event.shiftKey ? -1 : 1);
    else if (event.key === "Home") go(0);
    else if (event.key === "End") go(frames.length - 1);
    else return;
    event.preventDefault();
  });

  // A swipe steps, unless it scrolls something sideways or pans a zoomed page.
  let began = null;
  const scrolls = (element) => element && (element.scrollWidth > element.clientWidth + 1 || scrolls(element.parentElement));
  addEventListener("touchstart", ({ touches, target }) => {
    const free = touches.length === 1 && visualViewport.scale < 1.05 && !target.closest("nav");
    began = free && !scrolls(target.closest("div, header, body")) ? touches[0] : null;
  });
  addEventListener("touchend", ({ changedTouches: [end] }) => {
    const across = began ? began.clientX - end.clientX : 0;
    if (Math.abs(across) > 50 && Math.abs(across) > 2 * Math.abs(began.clientY - end.clientY)) move(Math.sign(across));
    began = null;
  });

  addEventListener("hashchange", followAddress);
  part("back").onclick = () => move(-1);
  part("next").onclick = () => move(1);
  part("slider").max = frames.length - 1;
  part("slider").oninput = ({ target }) => go(Number(target.value));
  part("stops").append(...stops.map((stop) => new Option(stop.title)));
  part("stops").hidden = stops.length < 2;
  part("stops").onchange = ({ target }) => go(firstOf(target.selectedIndex));
  document.querySelector("main").hidden = document.querySelector("nav").hidden = false;
  followAddress();
})();
