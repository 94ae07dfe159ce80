"""The mathematics of Minesweeper: counting the layouts of mines, and choosing a guess.

Start with `counting`, which uses `sweep`. `outcomes` counts what a guess would show. Then read
`guesser`, which uses the other modules.
"""
