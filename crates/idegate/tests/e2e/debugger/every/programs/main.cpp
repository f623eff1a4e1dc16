#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>
#include <unordered_map>
#include <vector>

struct Point { int x, y; };

int times(int a, int b) {
  int product = a * b; // @multiply
  return product; // @give
}

int factorial() {
  std::vector<int> many;
  for (int n = 1000; n < 6000; n++) many.push_back(n);
  std::vector<int> numbers{11, 22, 33};
  std::string word = "面积";
  std::unordered_map<std::string, int> ages{{"ann", 37}};
  Point point{10, 20};
  int result = 1;
  for (int i = 1; i <= 5; i++) {
    printf("round %d\n", i); // @round
    // @nothing
    result = times(result, i); // @call
  }
  printf("result %d", result); // @done
  return result % 100;
}

void echo(const char* argument) {
  printf("[%s] [%s]\n", argument, getenv("GIVEN"));
  for (int c; (c = getchar()) != EOF;) putchar(c);
  fflush(stdout);
  fputs("error\n", stderr);
  printf("child gave %d, no newline", WEXITSTATUS(system("echo child; exit 5")));
}

void spin() {
  puts("spinning");
  fflush(stdout);
  while (access("quit", F_OK) != 0) {
    usleep(2000); // @turn
  }
}

void deadlock() {
  std::mutex first, second;
  std::atomic<bool> taken{false};
  first.lock();
  std::thread worker([&] {
    second.lock();
    taken = true;
    first.lock(); // @worker
  });
  while (!taken) usleep(1000);
  second.lock(); // @waiter
}

void scribble(int* cell) {
  *cell = 666; // @scribble
}

int corrupt() {
  int balance = 100;
  int other = times(2, 3); // @sound
  scribble(&balance);
  return balance == other;
}

int main(int, char** argv) {
  std::string mode = argv[1];
  int* nowhere = nullptr;
  if (mode == "factorial") return factorial();
  if (mode == "corrupt") return corrupt();
  if (mode == "echo") echo(argv[2]);
  if (mode == "deadlock") deadlock();
  if (mode == "flood") for (int i = 0; i < 20000; i++) printf("%01000d\n", i);
  if (mode == "spin") {
    spin(); // @spin
  }
  if (mode == "fault") *nowhere = 1; // @fault
  if (mode == "abort") abort(); // @abort
  if (mode == "throw") std::stoi("luck"); // @throw
}
