#include "order.h"

#include <utility>

namespace shop {

void Order::add(Item item) { items_.push_back(std::move(item)); }

int Order::total(int discount_percent) const {
  int sum = 0;
  for (const Item& item : items_) {
    sum += item.cents * item.quantity;
  }
  // The bug that the demo stops at: the division comes first, and rounds to zero.
  int discount = sum * (discount_percent / 100);
  return sum - discount;
}

}  // namespace shop
