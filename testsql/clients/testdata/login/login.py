"""Prints whom each URL logs in as, or why it does not, through the driver that is named first."""
import importlib
import sys

driver = importlib.import_module(sys.argv[1])
for url in sys.argv[2:]:
    try:
        cursor = driver.connect(url).cursor()
        cursor.execute("select current_user")
        print("in as", cursor.fetchone()[0])
    except driver.OperationalError as e:
        print(e)
