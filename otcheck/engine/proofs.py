def prove(s):
    return None


def ranges(d):
    return ""
