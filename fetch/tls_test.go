package fetch_test

import (
	"bufio"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// chain is a certificate for 127.0.0.1 with its intermediate, and a client's trust in their root.
type chain struct {
	tls.Certificate
	trust *tls.Config
}

var testChain = sync.OnceValue(func() chain {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	issue := func(name string, isCA bool, issuer *x509.Certificate) *x509.Certificate {
		template := &x509.Certificate{
			SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour),
			IsCA: isCA, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		}
		if issuer == nil {
			issuer = template
		}
		der, _ := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), key)
		certificate, _ := x509.ParseCertificate(der)
		return certificate
	}
	root := issue("Root", true, nil)
	intermediate := issue("Intermediate", true, root)
	roots := x509.NewCertPool()
	roots.AddCert(root)
	return chain{
		tls.Certificate{Certificate: [][]byte{issue("Site", false, intermediate).Raw, intermediate.Raw}, PrivateKey: key},
		&tls.Config{RootCAs: roots},
	}
})

func TestOldAndOddTLS(t *testing.T) {
	whole := testChain().Certificate
	leafOnly := tls.Certificate{Certificate: whole.Certificate[:1], PrivateKey: whole.PrivateKey}
	for name, c := range map[string]struct {
		certificate tls.Certificate
		version     uint16
		suites      []uint16
		defect      wire.Defects
		cause       string
	}{
		"TLS 1.3":               {certificate: whole},
		"RSA among better ones": {whole, tls.VersionTLS12, []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256}, 0, ""},
		"RSA key exchange only": {whole, tls.VersionTLS12, []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}, wire.RSAKeyExchange, ""},
		"TLS 1.0":               {whole, tls.VersionTLS10, nil, 0, "only TLS 1.0 or 1.1"},
		"no intermediate":       {leafOnly, 0, nil, 0, "an intermediate certificate is missing"},
	} {
		config := &tls.Config{Certificates: []tls.Certificate{c.certificate}, MinVersion: tls.VersionTLS10, MaxVersion: c.version, CipherSuites: c.suites}
		listener := tls.NewListener(listen(t), config)
		serveRaw(t, listener, oddFramings(russian)["no colon"].raw, atOnce)
		got, defects, err := readPage(loopbackBase(t, fetch.Options{TLS: testChain().trust}), "https://"+listener.Addr().String())
		if c.cause == "" && (err != nil || got.Title != "Привет" || defects != c.defect|wire.BadHeaderLine) {
			t.Errorf("%s: %+v with the defects %b: %v", name, got, defects, err)
		}
		if c.cause != "" && (err == nil || !strings.Contains(err.Error(), c.cause) || !fetch.IsFinal(err)) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestResponseHasItsTLSStateInEitherProtocol(t *testing.T) {
	for major := 1; major <= 2; major++ {
		site := httptest.NewUnstartedServer(http.NotFoundHandler())
		site.EnableHTTP2, site.TLS = major == 2, &tls.Config{Certificates: []tls.Certificate{testChain().Certificate}}
		site.StartTLS()
		defer site.Close()
		client := http.Client{Transport: loopbackBase(t, fetch.Options{TLS: testChain().trust})}
		resp, err := client.Get(site.URL)
		if err != nil {
			t.Fatal(err)
		}
		if resp.Body.Close(); resp.ProtoMajor != major || resp.TLS == nil || len(resp.TLS.VerifiedChains) == 0 {
			t.Errorf("HTTP/%d: got %s, with %+v", major, resp.Proto, resp.TLS)
		}
	}
}

// A Go server cannot renegotiate. OpenSSL's sends what is typed, and renegotiates on "r".
func TestServerThatRenegotiates(t *testing.T) {
	file, site := filepath.Join(t.TempDir(), "site.pem"), testChain()
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(site.PrivateKey.(*rsa.PrivateKey))})
	if err := os.WriteFile(file, append(key, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate.Certificate[0]})...), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.Command(testenv.Program(t, "openssl"), "s_server", "-accept", "127.0.0.1:0", "-cert", file, "-tls1_2", "-msg")
	typed, _ := server.StdinPipe()
	printed, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	lines := bufio.NewScanner(printed)
	await := func(text string) (rest string) {
		for found := false; !found && lines.Scan(); {
			_, rest, found = strings.Cut(lines.Text(), text)
		}
		return rest
	}
	address := await("ACCEPT ")
	go func() {
		await("GET / ")
		_, _ = io.WriteString(typed, "r\n")
		await("Finished") // the client's
		await("Finished")
		_, _ = io.WriteString(typed, sized(okHTML, russian))
		_, _ = io.Copy(io.Discard, printed)
	}()
	got, defects, err := readPage(loopbackBase(t, fetch.Options{TLS: &tls.Config{InsecureSkipVerify: true}}), "https://"+address)
	if err != nil || got.Title != "Привет" || defects != wire.Renegotiation {
		t.Errorf("%+v with the defects %b: %v", got, defects, err)
	}
}
