package demosite

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"sync"
	"time"
)

// newCertificate makes one for the loopback address, which is its own authority.
func newCertificate() (config *tls.Config, authority []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	config = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	return config, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

// twinListener speaks http and https on one port, since only then are the two one site.
type twinListener struct {
	net.Listener
	config *tls.Config
}

func (l twinListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &twinConn{Conn: conn, stream: sync.OnceValue(func() io.ReadWriter { return l.streamOf(conn) })}, nil
}

// streamOf waits for the client's first byte, which tells whether it speaks TLS.
func (l twinListener) streamOf(conn net.Conn) io.ReadWriter {
	const tlsHandshake = 0x16
	peeked := peekedConn{conn, bufio.NewReader(conn)}
	if first, err := peeked.reader.Peek(1); err == nil && first[0] == tlsHandshake {
		return tls.Server(peeked, l.config)
	}
	return peeked
}

type twinConn struct {
	net.Conn
	stream func() io.ReadWriter
}

func (c *twinConn) Read(p []byte) (int, error)  { return c.stream().Read(p) }
func (c *twinConn) Write(p []byte) (int, error) { return c.stream().Write(p) }

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
