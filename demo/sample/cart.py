SHIPPING = 490
FREE_SHIPPING_FROM = 5000


def subtotal(items):
    return sum(item.price * item.quantity for item in items)


def shipping(items):
    return 0 if subtotal(items) > FREE_SHIPPING_FROM else SHIPPING


def total(items):
    return subtotal(items) + shipping(items)
