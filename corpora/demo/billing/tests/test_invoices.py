import unittest

from billing.invoices import Invoice, export_ledger


class InvoiceTest(unittest.TestCase):
    def setUp(self):
        self.invoice = Invoice()
        self.invoice.charge("day pass", 2_000)

    def test_total_adds_the_lines(self):
        self.invoice.charge("helmet", 300)
        self.assertEqual(self.invoice.total(), 2_300)

    def test_extras_are_charged(self):
        # Riders asked why the helmet is not free.
        self.invoice.charge('helmet', 300)
        self.assertEqual(self.invoice.total(), 2300, "the helmet is missing")

    def test_refund_for_a_flat_tyre(self):
        self.assertEqual(self.invoice.refund(25), 500)

    def test_refund_for_an_empty_battery(self):
        self.assertEqual(self.invoice.refund(50), 1_000)

    def test_refund_for_a_closed_station(self):
        self.assertEqual(self.invoice.refund(10), 200)

    def test_ledger_has_a_line_for_each_invoice(self):
        self.assertEqual(export_ledger([self.invoice]), "2000")
