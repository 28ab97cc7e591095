package faults

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificate says what is wrong, if anything, with a host's certificate.
type Certificate uint8

// The kinds of certificate. All but SelfSigned are from the authority of [AuthorityFile].
const (
	NoTLS Certificate = iota
	Valid
	Expired
	WrongHost
	SelfSigned
)

func (c Certificate) bad() bool { return c > Valid }

// authority has a fixed key, so every caller gets the same one.
func authority() (*x509.Certificate, ed25519.PrivateKey) {
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
}

func sign(t testing.TB, subject, issuer *x509.Certificate) []byte {
	_, key := authority()
	der, err := x509.CreateCertificate(rand.Reader, subject, issuer, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return der
}

// AuthorityFile returns a path for --ca.
func AuthorityFile(t testing.TB) string {
	t.Helper()
	root, _ := authority()
	return writeFile(t, "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sign(t, root, root)}))
}

func writeFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (c Certificate) config(t testing.TB, addr netip.Addr) *tls.Config {
	issuer, key := authority()
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: addr.String()}, NotAfter: issuer.NotAfter, IPAddresses: []net.IP{addr.AsSlice()}}
	switch c {
	case Expired:
		leaf.NotAfter = time.Now().Add(-time.Hour)
	case WrongHost:
		leaf.IPAddresses, leaf.DNSNames = nil, []string{"other.localhost"}
	case SelfSigned:
		issuer = leaf
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{sign(t, leaf, issuer)}, PrivateKey: key}}}
}
