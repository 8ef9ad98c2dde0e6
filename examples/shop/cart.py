from prices import discounted, price_of


def total(cart, discount=0):
    cents = 0
    for item, count in cart.items():
        cents += price_of(item) * count
    return discounted(cents, discount) if discount else cents
