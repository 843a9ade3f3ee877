from hmmgui.cli import main

main()
