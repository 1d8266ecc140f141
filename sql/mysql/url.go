package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"

	"footnote/sql/internal/server"
)

// configure takes no driver options from the URL, since several would undo
// what the guard relies on.
func configure(location string) (*mysql.Config, error) {
	u, err := url.Parse(location)
	if err != nil || u.Hostname() == "" || len(u.Path) < 2 || strings.Contains(u.Path, "@") {
		return nil, server.BadURL("mysql://user:password@host:3306/database")
	}
	config := mysql.NewConfig()
	config.User, config.DBName = u.User.Username(), u.Path[1:]
	config.Passwd, _ = u.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config.Timeout, config.Logger = server.ConnectTimeout, &mysql.NopLogger{}
	config.Params = map[string]string{
		// Other modes change how quotes and backslashes are read.
		"sql_mode": "IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', '')",
		// The default cuts the list short without an error.
		"group_concat_max_len": "16777216",
	}
	if err := applyOptions(config, u.Hostname(), u.Query()); err != nil {
		return nil, err
	}
	return config, config.Apply(mysql.Charset("utf8mb4", ""))
}

// The ways to use TLS. The driver knows all but the last by these names.
const plain, preferred, unverified, verified, anyHost = "false", "preferred", "skip-verify", "true", "any host"

// tlsModes holds the spellings of the driver, of MySQL's clients and of hosting providers.
var tlsModes = map[string]string{
	"tls=false": plain, "tls=0": plain, "sslmode=disabled": plain, "sslmode=disable": plain,
	"tls=preferred": preferred, "sslmode=preferred": preferred, "sslmode=prefer": preferred,
	"tls=skipverify": unverified, "sslmode=required": unverified, "sslmode=require": unverified, "sslaccept=acceptinvalidcerts": unverified,
	"tls=true": verified, "tls=1": verified, "sslmode=verifyidentity": verified, "sslmode=verifyfull": verified, "sslaccept=strict": verified,
	"sslmode=verifyca": anyHost,
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

func applyOptions(config *mysql.Config, host string, options url.Values) error {
	var mode, caFile string
	for name, values := range options {
		key, value := withoutSeparators.Replace(strings.ToLower(name)), withoutSeparators.Replace(strings.ToLower(values[0]))
		named := tlsModes[key+"="+value]
		switch {
		case key == "charset", key == "parsetime": // often pasted, and moot
		case key == "sslca":
			caFile = values[0]
		case named == "":
			return fmt.Errorf("the option %.40q in its url, or its value, is not supported; there are tls=true, skip-verify, preferred or false, "+
				"ssl-mode and sslaccept as providers write them, and ssl-ca=FILE", name)
		case mode != "" && mode != named:
			return errors.New("its url asks for TLS in two ways that differ; keep only one")
		default:
			mode = named
		}
	}
	if mode == plain || caFile == "" && mode != anyHost {
		config.TLSConfig = cmp.Or(mode, preferred)
		return nil
	}
	var roots *x509.CertPool // nil is the system's
	if caFile != "" {
		pem, err := os.ReadFile(caFile)
		roots = x509.NewCertPool()
		if err != nil || !roots.AppendCertsFromPEM(pem) {
			return fmt.Errorf("ssl-ca in its url must name a readable PEM file, which %s is not", caFile)
		}
	}
	config.TLS = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots, ServerName: host}
	if mode != verified {
		// As in MySQL's clients, an authority alone does not check the host's name.
		config.TLS.InsecureSkipVerify = true
		config.TLS.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, roots) }
	}
	return nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}
