package demo;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
  static class Point {
    int x = 10, y = 20;
  }

  static int times(int a, int b) {
    int product = a * b; // @multiply
    return product; // @give
  }

  static int factorial() {
    List<Integer> many = new ArrayList<>();
    for (int n = 1000; n < 6000; n++) many.add(n);
    List<Integer> numbers = new ArrayList<>(List.of(11, 22, 33));
    String word = "面积";
    Map<String, Integer> ages = new HashMap<>(Map.of("ann", 37));
    Point point = new Point();
    int result = 1;
    for (int i = 1; i <= 5; i++) {
      System.out.println("round " + i); // @round
      // @nothing
      result = times(result, i); // @call
    }
    System.out.print("result " + result); // @done
    return result % 100;
  }

  static void echo(String argument) throws Exception {
    System.out.println("[" + argument + "] [" + System.getenv("GIVEN") + "]");
    System.in.transferTo(System.out);
    System.err.println("error");
    int code = new ProcessBuilder("sh", "-c", "echo child; exit 5").inheritIO().start().waitFor();
    System.out.print("child gave " + code + ", no newline");
  }

  static void spin() throws Exception {
    System.out.println("spinning");
    while (!new File("quit").exists()) {
      Thread.sleep(2); // @turn
    }
  }

  static void deadlock() throws Exception {
    ReentrantLock first = new ReentrantLock(), second = new ReentrantLock();
    CountDownLatch taken = new CountDownLatch(1);
    first.lock();
    new Thread(() -> {
      second.lock();
      taken.countDown();
      first.lock(); // @worker
    }).start();
    taken.await();
    second.lock(); // @waiter
  }

  public static void main(String[] arguments) throws Exception {
    String mode = arguments[0];
    if (mode.equals("factorial")) System.exit(factorial());
    if (mode.equals("echo")) echo(arguments[1]);
    if (mode.equals("deadlock")) deadlock();
    if (mode.equals("flood")) for (int i = 0; i < 20000; i++) System.out.println("0".repeat(995) + i);
    if (mode.equals("spin")) {
      spin(); // @spin
    }
    if (mode.equals("throw")) Integer.parseInt("luck"); // @throw
  }
}
