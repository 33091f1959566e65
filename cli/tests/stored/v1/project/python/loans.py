def renew(weeks, reason):
    if weeks < 1:
        raise ValueError("too short")
    if reason == "":
        raise KeyError("no reason")
    return weeks * 7


def fine(days, rate=1):
    return days * 20 * rate


def shelf(number):
    return number // 100
