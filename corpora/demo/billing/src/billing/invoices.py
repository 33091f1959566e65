class Invoice:
    def __init__(self) -> None:
        self.lines: list[tuple[str, int]] = []
        self.refunded = 0

    def charge(self, label: str, cents: int) -> None:
        self.lines.append((label, cents))

    def refund(self, percent: int) -> int:
        if percent < 1 or percent > 100:
            raise ValueError("a refund is 1 to 100 percent")
        self.refunded = self.total() * percent // 100
        return self.refunded

    def total(self) -> int:
        return sum(cents for _, cents in self.lines) - self.refunded


def export_ledger(invoices: list[Invoice]) -> str:
    if len(invoices) > 10_000:
        raise ValueError("export one month at a time")
    return "\n".join(str(invoice.total()) for invoice in invoices)
