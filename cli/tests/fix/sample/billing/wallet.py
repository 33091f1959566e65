def initials(name):
    return "".join(word[0] for word in name.split())


class Wallet:
    def __init__(self):
        self.cents = 0

    def add(self, cents):
        self.cents += cents
        return self.cents
