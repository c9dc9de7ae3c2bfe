package leases

// Help describes the stores, for the help of a subcommand that has --store.
const Help = `The store is --store, or else $IDMINT_STORE, or else a folder of your own: idmint in
$XDG_STATE_HOME or ~/.local/state (on macOS ~/Library/Application Support, on Windows
%LocalAppData%). A store on a server is one of these:

  postgres://USER:PASSWORD@HOST:5432/DATABASE
      with pgx's parameters, such as sslmode; $PGPASSWORD and ~/.pgpass work too
  mysql://USER:PASSWORD@HOST:3306/DATABASE
      with go-sql-driver/mysql's parameters, such as tls=true
  etcd://USER:PASSWORD@HOST:2379,HOST:2379/PREFIX
      with tls=true, or the files cacert, cert and key; PREFIX is what etcdstore.New is given,
      /idmint by default, and one without a leading slash goes in the parameter prefix

In a user name, password or parameter, write @ / ? # % & as %40 %2F %3F %23 %25 %26. Other
users of a host can see arguments, so put a URL that has a password in $IDMINT_STORE.`
