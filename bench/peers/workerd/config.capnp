using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "main", worker = .game),
    # The benchmark gives its path.
    (name = "rooms", disk = (writable = true)),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);

const game :Workerd.Worker = (
  modules = [(name = "worker.js", esModule = embed "worker.js")],
  compatibilityDate = "2026-01-01",
  bindings = [(name = "GAMES", durableObjectNamespace = "Game")],
  durableObjectNamespaces = [(className = "Game", uniqueKey = "games", enableSql = true, preventEviction = true)],
  durableObjectStorage = (localDisk = "rooms"),
);
