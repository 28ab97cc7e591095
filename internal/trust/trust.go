// Package trust says which TLS certificates to accept, in a form that can be stored.
package trust

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
)

// Policy is what the user accepts besides the system's authorities.
type Policy struct {
	Insecure bool `json:"insecure,omitempty"`
	// Authorities are DER certificates, so a key in the same PEM file is not among them.
	Authorities [][]byte `json:"authorities,omitempty"`
}

// Config returns the policy as TLS settings.
func (p Policy) Config() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: p.Insecure}
	if len(p.Authorities) == 0 {
		return config, nil
	}
	var err error
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, err
	}
	for _, der := range p.Authorities {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		config.RootCAs.AddCert(certificate)
	}
	return config, nil
}

// AddPEM adds the certificates in a PEM file, and skips all else in it.
func (p *Policy) AddPEM(file []byte) error {
	before := len(p.Authorities)
	for block, rest := pem.Decode(file); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			p.Authorities = append(p.Authorities, block.Bytes)
		}
	}
	if len(p.Authorities) == before {
		return errors.New("holds no PEM certificate")
	}
	return nil
}
