"""The state graph in the window, and modelling on it with the mouse and the keys."""
