# An init container seeds data, PostgreSQL and Redis run as sidecars, and a Python app queries both. It prints:
#   PostgreSQL: 4 fruits, 27 in stock
#   Redis: the most plentiful are plum, apple
# Without network namespaces the pod shares its machine's network, so both servers ask for a password made for this run.
apiVersion: v1
kind: Pod
metadata:
  name: databases
spec:
  restartPolicy: Never
  volumes:
    - name: seed
      emptyDir: {}
  initContainers:
    - name: seed
      image: busybox:1.36
      volumeMounts: [{ name: seed, mountPath: /seed }]
      workingDir: /seed
      command:
        - sh
        - -ec
        - |
          head -c 32 /dev/urandom | sha256sum | head -c 32 >password
          echo "requirepass $(cat password)" >redis.conf
          cat >fruit.sql <<END
          CREATE TABLE fruit (name text, stock integer);
          INSERT INTO fruit VALUES ('apple', 7), ('fig', 3), ('pear', 5), ('plum', 12);
          END
          echo seeded
    - name: postgres
      image: postgres:15
      restartPolicy: Always
      args: [-c, listen_addresses=127.0.0.1]
      env:
        - { name: PGPORT, value: "25432" }
        - { name: POSTGRES_PASSWORD_FILE, value: /docker-entrypoint-initdb.d/password }
        - { name: POSTGRES_INITDB_ARGS, value: --auth-host=password }
      volumeMounts: [{ name: seed, mountPath: /docker-entrypoint-initdb.d, readOnly: true }]
      startupProbe: &postgres-answers
        exec: { command: [pg_isready, --host, 127.0.0.1, --username, postgres] }
        periodSeconds: 1
        timeoutSeconds: 10
        failureThreshold: 120
      readinessProbe: *postgres-answers
    - name: redis
      image: redis:7
      restartPolicy: Always
      args: [/seed/redis.conf, --bind, 127.0.0.1, --port, "26379"]
      volumeMounts: [{ name: seed, mountPath: /seed, readOnly: true }]
      startupProbe: &redis-answers
        exec:
          command: [sh, -c, "REDISCLI_AUTH=$(cat /seed/password) redis-cli -p 26379 ping | grep PONG"]
        periodSeconds: 1
        timeoutSeconds: 10
        failureThreshold: 120
      readinessProbe: *redis-answers
  containers:
    - name: app
      image: python:3.12-slim
      volumeMounts: [{ name: seed, mountPath: /seed, readOnly: true }]
      command:
        - python
        - -c
        - |
          # The image has no client libraries, so this speaks just enough of both protocols.
          import socket, struct

          password = open("/seed/password").read()

          def connect(port):
              return socket.create_connection(("127.0.0.1", port)).makefile("rwb")

          def send(server, data):
              server.write(data)
              server.flush()

          def postgres(kind, text, server=connect(25432)):
              body = text.encode() + b"\0"
              send(server, kind + struct.pack("!i", len(body) + 4) + body)
              rows = []
              while True:
                  kind, size = struct.unpack("!ci", server.read(5))
                  body = server.read(size - 4)
                  if kind == b"E":
                      raise SystemExit(body)
                  if kind == b"D":  # a row; these have one column
                      rows.append(body[6:].decode())
                  if kind == b"Z" or (kind == b"R" and any(body)):  # it waits for a query, or the password
                      return rows

          def redis(command, server=connect(26379)):
              send(server, command.encode() + b"\r\n")
              reply = server.readline().decode()
              if reply[0] == "-":
                  raise SystemExit(reply)
              lines = 2 * int(reply[1:]) if reply[0] == "*" else 0  # each item follows its length
              return [server.readline().decode().strip() for _ in range(lines)][1::2]

          postgres(b"", "\0\3\0\0user\0postgres\0")
          postgres(b"p", password)
          [summary] = postgres(b"Q", "SELECT count(*) || ' fruits, ' || sum(stock) || ' in stock' FROM fruit")
          print("PostgreSQL:", summary)

          redis(f"AUTH {password}")
          for row in postgres(b"Q", "SELECT stock || ' ' || name FROM fruit"):
              redis(f"ZADD stock {row}")
          print("Redis: the most plentiful are", ", ".join(redis("ZRANGE stock 0 1 REV")))
