package postgres

import (
	"errors"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
)

// IsURL reports whether a store is named by a URL and not by a file's path. It
// is true of any scheme, so that a slip in one does not print a password as a path.
func IsURL(store string) bool {
	scheme, _, found := strings.Cut(store, "://")
	return found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`)
}

// parse returns the settings of a URL, and the URL without its passwords. No
// error repeats any of it.
func parse(address string) (config *pgx.ConnConfig, label string, err error) {
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return nil, "", errors.New("--db takes a file's path, or a URL that starts with postgres://")
	}
	u, err := url.Parse(address)
	if err != nil || passwordSpills(u) {
		return nil, "", errors.New("--db is not a URL like postgres://USER:PASSWORD@HOST:PORT/DATABASE; " +
			"percent-encode / ? # % in a password, or give it in $PGPASSWORD")
	}
	if config, err = pgx.ParseConfig(address); err != nil {
		const badSetting = "--db has a setting that PostgreSQL's driver cannot use"
		if cause := errors.Unwrap(err); cause != nil && !strings.Contains(address, "password=") && !hasPassword(u) {
			return nil, "", errors.New(badSetting + ": " + cause.Error())
		}
		return nil, "", errors.New(badSetting + "; check its port and what follows the ?")
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	query := u.Query()
	query.Del("password")
	query.Del("sslpassword")
	u.RawQuery = query.Encode()
	return config, u.String(), nil
}

func hasPassword(u *url.URL) bool {
	_, set := u.User.Password()
	return set
}

// passwordSpills reports an @ past the host, which is where an unescaped
// separator in a password leaves it. A setting's value may hold one.
func passwordSpills(u *url.URL) bool {
	firstKey, _, _ := strings.Cut(u.RawQuery, "=")
	return strings.Contains(u.EscapedPath()+firstKey, "@") || u.Fragment != ""
}
