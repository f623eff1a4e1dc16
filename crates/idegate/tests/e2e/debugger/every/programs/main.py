import json
import os
import subprocess
import sys
import threading
import time


class Point:
    def __init__(self, x: int, y: int) -> None:
        self.x = x
        self.y = y


def times(a: int, b: int) -> int:
    product = a * b  # @multiply
    return int(product)  # @give


def factorial() -> int:
    many = list(range(1000, 6000))
    numbers = [11, 22, 33]
    word = "面积"
    ages = {"ann": 37}
    point = Point(10, 20)
    result = 1
    for i in range(1, 6):
        print("round", i)  # @round
        # @nothing
        result = times(result, i)  # @call
    print("result", result, end="")  # @done
    del many, numbers, word, ages, point
    return result % 100


def echo(argument: str) -> None:
    print(f"[{argument}] [{os.environ['GIVEN']}]")
    print(sys.stdin.read(), end="", flush=True)
    print("error", file=sys.stderr)
    code = subprocess.call([sys.executable, "-c", "print('child'); raise SystemExit(5)"])
    print(f"child gave {code}, no newline", end="")


def spin() -> None:
    print("spinning", flush=True)
    while not os.path.exists("quit"):
        time.sleep(0.002)  # @turn


def deadlock() -> None:
    first, second, both = threading.Lock(), threading.Lock(), threading.Barrier(2)

    def work() -> None:
        second.acquire()
        both.wait()
        first.acquire()  # @worker

    first.acquire()
    threading.Thread(target=work).start()
    both.wait()
    second.acquire()  # @waiter


def main(mode: str) -> None:
    if mode == "factorial":
        sys.exit(factorial())
    if mode == "echo":
        echo(sys.argv[2])
    if mode == "deadlock":
        deadlock()
    if mode == "flood":
        sys.stdout.writelines(f"{n:01000}\n" for n in range(20000))
    if mode == "spin":
        spin()  # @spin
    if mode == "throw":
        json.loads("luck")  # @throw


main(sys.argv[1])
