#include <cstdio>

#include "order.h"

int main() {
  shop::Order order;
  order.add({"pencil", 150, 4});
  order.add({"notebook", 700, 2});
  std::printf("With 25%% off, 2000 cents should come to 1500.\n");
  std::printf("They come to %d.\n", order.total(25));
}
