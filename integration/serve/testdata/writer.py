"""Usage: writer.py MYSQL_PORT URL... Inserts ids for ever, and prints the size of each committed batch."""

import http.client
import itertools
import sys
import time

import pymysql
from idmint import fetch_ids

port, *urls = sys.argv[1:]
cursor = pymysql.connect(host="127.0.0.1", port=int(port), user="root", database="test", autocommit=True).cursor()
for url in itertools.cycle(urls):
    try:
        ids = fetch_ids(url, 1000)
    except (OSError, http.client.HTTPException):  # that copy is down
        time.sleep(0.01)
        continue
    print(cursor.executemany("INSERT INTO ids VALUES (%s, %s)", [(id, "python") for id in ids]), flush=True)
