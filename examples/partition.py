"""A solver for another problem, as a command: split numbers into two sets of equal sum.

Run it with: labsreport run partition.toml --store FILE
"""

import json
import random
import sys
import time


def main(instance, size, seed, max_evaluations, flips):
    maker = random.Random(instance)  # a real solver would read the instance from a file
    numbers = [maker.randrange(1, 2 ** (size // 2)) for _ in range(size)]
    rng = random.Random(seed)
    began = time.process_time()

    def say(**answer):
        # Giving the seconds ourselves leaves out the time that Python takes to start.
        print(json.dumps({**answer, "seconds": time.process_time() - began}), flush=True)

    terms = [rng.choice([-1, 1]) * number for number in numbers]
    best = float("inf")
    for evaluations in range(1, max_evaluations + 1):
        for index in rng.sample(range(size), flips):
            terms[index] *= -1
        if abs(sum(terms)) < best:
            best = abs(sum(terms))
            say(value=best, evaluations=evaluations)
        if best <= 1:
            return
    say(evaluations=max_evaluations)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
