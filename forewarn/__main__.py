from forewarn.cli import program

program()
