package shop;

import static java.lang.Math.max;

import java.math.BigDecimal;
import java.util.*;

public class Shop {
  enum Size { SMALL, LARGE }

  record Item(String name, int price) {}

  static class Account {
    int balance = 100;

    void take(int amount) {
      balance -= amount; // @write
    }
  }

  static final Object LOCK = new Object();
  static int counter;
  private String owner = "ann";

  static String kind(Object value) { return "object"; }
  static String kind(String value) { return "string"; }
  static String kind(long value) { return "long"; }
  static String kind(int... values) { return "ints " + values.length; }

  static int twice(int number) {
    return 2 * number; // @twice
  }

  static void forever() { while (true) counter++; }

  static int locked() {
    synchronized (LOCK) { return 1; }
  }

  void look() throws Exception {
    int number = 7;
    byte small = 1;
    Integer boxed = 1000;
    Object hidden = "text";
    String missing = null;
    int[][] grid = {{1, 2}, {3}};
    Size size = Size.LARGE;
    Item item = new Item("tea", 3);
    List<Item> items = new ArrayList<>(List.of(item));
    Map<String, List<Integer>> sorted = new TreeMap<>(Map.of("b", List.of(1, 2), "a", List.of()));
    BigDecimal price = new BigDecimal("1.50");
    Account mine = new Account(), other = new Account();
    other.take(1); // @look
    mine.take(30);
    items.forEach(each -> {
      counter = each.price() + number; // @lambda
    });
    new Runnable() {
      public void run() {
        // @comment
        counter = number + owner.length(); // @anonymous
      }
    }.run();
    twice(4); // @call
  }

  public static void main(String[] arguments) throws Exception {
    Thread holder = new Thread(() -> {
      synchronized (LOCK) {
        while (true) java.util.concurrent.locks.LockSupport.park();
      }
    }, "holder");
    holder.setDaemon(true);
    holder.start();
    while (holder.getState() != Thread.State.WAITING) Thread.yield();
    new Shop().look();
    Thread.sleep(1);
    try {
      Integer.parseInt("x"); // @throw
    } finally {
      counter = 0; // @finally
    }
  }
}
