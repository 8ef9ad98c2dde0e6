import unittest

from cart import total


class TotalTest(unittest.TestCase):
    def test_adds_up_the_items(self):
        self.assertEqual(total({"tea": 2, "mug": 1}), 2100)

    def test_takes_off_the_discount(self):
        self.assertEqual(total({"mug": 1}, discount=10), 1080)
