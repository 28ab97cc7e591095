package wire

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
)

// Trust is the TLS certificates that the user accepts besides those of the system's
// authorities, in a form that can be stored.
type Trust struct {
	Insecure bool `json:"insecure,omitempty"`
	// Authorities are DER certificates, so a key in the same PEM file is not among them.
	Authorities [][]byte `json:"authorities,omitempty"`
}

// Config returns the policy as TLS settings.
func (t Trust) Config() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: t.Insecure}
	if len(t.Authorities) == 0 {
		return config, nil
	}
	var err error
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, err
	}
	for _, der := range t.Authorities {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		config.RootCAs.AddCert(certificate)
	}
	return config, nil
}

// AddPEM adds the certificates in a PEM file, and skips all else in it.
func (t *Trust) AddPEM(file []byte) error {
	before := len(t.Authorities)
	for block, rest := pem.Decode(file); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			t.Authorities = append(t.Authorities, block.Bytes)
		}
	}
	if len(t.Authorities) == before {
		return errors.New("holds no PEM certificate")
	}
	return nil
}
