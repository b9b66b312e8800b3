"""whyred: why is CI red, and is it my change?"""
