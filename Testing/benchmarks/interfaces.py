def run():
    pass


def sizes():
    pass
