#pragma once

#include <string>
#include <vector>

namespace shop {

struct Item {
  std::string name;
  int cents;
  int quantity;
};

class Order {
 public:
  void add(Item item);

  /// The price of all items in cents, after a discount given in percent.
  int total(int discount_percent) const;

 private:
  std::vector<Item> items_;
};

}  // namespace shop
