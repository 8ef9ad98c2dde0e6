"""Prices are whole cents."""

PRICES = {"tea": 450, "mug": 1200}


def price_of(item):
    return PRICES[item]


def discounted(cents, percent):
    """Return the price with the percentage taken off."""
    return cents * percent // 100
