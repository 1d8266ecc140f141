package state

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Redis says where shared state is kept.
type Redis struct {
	// URL starts with redis, redis+sentinel or redis+cluster; rediss selects TLS.
	URL string
	// CAFile, when set, holds the authorities that TLS trusts.
	CAFile string
	// Prefix starts every key, so that bots can share a server.
	Prefix string
}

var errRedisURL = errors.New("redis.url is not a Redis address: write redis://[user:password@]host:port, " +
	"with rediss, redis+sentinel or redis+cluster as needed, and percent-encode special characters in the password")

func (r Redis) client() (redis.UniversalClient, error) {
	// The parser's own error would repeat the password.
	u, err := url.Parse(r.URL)
	if err != nil || u.Host == "" {
		return nil, errRedisURL
	}
	var topology string
	u.Scheme, topology, _ = strings.Cut(u.Scheme, "+")
	if u.Scheme != "redis" && u.Scheme != "rediss" {
		return nil, errRedisURL
	}
	secure, err := r.tls(u)
	if err != nil {
		return nil, err
	}
	switch topology {
	case "":
		options, err := redis.ParseURL(u.String())
		if err != nil {
			return nil, badOption(err)
		}
		options.TLSConfig, options.ContextTimeoutEnabled = secure, true
		return redis.NewClient(options), nil
	case "cluster":
		options, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, badOption(err)
		}
		options.TLSConfig, options.ContextTimeoutEnabled = secure, true
		return redis.NewClusterClient(options), nil
	case "sentinel":
		options, err := redis.ParseFailoverURL(u.String())
		if err != nil {
			return nil, badOption(err)
		}
		if options.MasterName == "" {
			return nil, errors.New("redis.url names no master: add ?master_name=NAME, as Sentinel knows it")
		}
		options.TLSConfig, options.ContextTimeoutEnabled = secure, true
		return redis.NewFailoverClient(options), nil
	}
	return nil, errRedisURL
}

// tls leaves the server's name open, so that each node of a cluster is
// checked against its own address.
func (r Redis) tls(u *url.URL) (*tls.Config, error) {
	switch {
	case u.Scheme == "redis" && r.CAFile != "":
		return nil, errors.New("redis.ca_file is set but redis.url does not use TLS: start it with rediss")
	case u.Scheme == "redis":
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: u.Query().Get("skip_verify") == "true"}
	if r.CAFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(r.CAFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read redis.ca_file: %w", err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("redis.ca_file %s holds no certificate: give a PEM file", r.CAFile)
	}
	return config, nil
}

func badOption(err error) error {
	return fmt.Errorf("redis.url is not understood (%w): see docs/chat.md for its forms", err)
}

func explainRedis(err error) error {
	var untrusted *tls.CertificateVerificationError
	switch {
	case err == nil:
		return nil
	case redis.IsAuthError(err):
		return errors.New("the Redis server refused the login: check the user and password in redis.url")
	case errors.As(err, &untrusted):
		return fmt.Errorf("the Redis server's certificate is not trusted (%w): name its authority in redis.ca_file", untrusted.Err)
	}
	return fmt.Errorf("cannot reach Redis (%w): start it, or correct redis.url", err)
}
