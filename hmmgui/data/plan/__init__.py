"""How a table's columns make sequences. A plan takes what the options say or the contents prove, and else asks."""
