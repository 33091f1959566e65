import unittest

from wallet import Wallet


class WalletTest(unittest.TestCase):
    def setUp(self):
        self.wallet = Wallet()

    def test_add_a_coin(self):
        self.assertEqual(self.wallet.add(50), 50)

    def test_add_a_note(self):
        self.assertEqual(self.wallet.add(500), 500)


class ClosingTest(unittest.TestCase):
    def setUp(self):
        self.wallet = Wallet()

    def tearDown(self):
        del self.wallet

    def test_one(self):
        self.assertGreater(self.wallet.add(1), 0)

    def test_two(self):
        self.assertGreater(self.wallet.add(2), 0)
