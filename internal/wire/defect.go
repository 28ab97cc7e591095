package wire

import (
	"iter"
	"net/http"
)

// Defects is a set of the breaches of HTTP, TLS and encoding rules that browsers
// forgive, and we with them. Stricter clients fail on each, or misread the text.
// The bits are stored.
type Defects uint16

// Each defect, as a set of one.
const (
	BadStatusLine Defects = 1 << iota
	BadHeaderLine
	BadTransferEncoding
	BadContentLength
	TrailingBytes
	RawDeflate
	WrongChecksum
	RSAKeyExchange
	Renegotiation
	ConflictingContentType
	LateCharset
	CharsetInXMLOnly
	InvalidUTF8
	BadChunkLine
	BytesPastTheEnd
)

var defectTexts = map[Defects]struct{ cause, fix string }{
	BadStatusLine: {
		"the status line is malformed, or stray bytes come before it",
		`Start each response with a line such as "HTTP/1.1 200 OK".`,
	},
	BadHeaderLine: {
		`a header line is not of the form "Name: value"`,
		`Find the line with "curl -i", and correct or remove it in the application or the server's settings.`,
	},
	BadTransferEncoding: {
		`Transfer-Encoding is sent twice, is not just "chunked", or is sent with HTTP/1.0`,
		"Let only the server set Transfer-Encoding, and not also the application behind it.",
	},
	BadChunkLine: {
		"the lines between a body's chunks end in LF alone",
		"End them with CR LF, or let the server do the chunking.",
	},
	BadContentLength: {
		"Content-Length is not one number",
		"Send Content-Length once, as the number of bytes in the body.",
	},
	BytesPastTheEnd: {
		"the server sends more than Content-Length or the last chunk says, and clients drop the rest",
		"Count Content-Length in bytes, after all output is written, or leave it to the server.",
	},
	TrailingBytes: {
		"stray bytes follow the end of the compressed data",
		"Find what writes after the output is compressed, such as a cache plugin's comment, and stop it.",
	},
	RawDeflate: {
		`the "deflate" body lacks its zlib wrapper`,
		"Compress with gzip instead.",
	},
	WrongChecksum: {
		"the compressed data has a wrong checksum",
		"Let the server compress, in place of the application's own code.",
	},
	RSAKeyExchange: {
		"TLS works only with RSA key exchange, which clients are dropping",
		"Turn on TLS 1.3, or the ECDHE cipher suites of TLS 1.2.",
	},
	Renegotiation: {
		"the server renegotiates TLS, which many clients refuse",
		"Use one set of ciphers and client certificate settings for the whole host, or turn on TLS 1.3.",
	},
	ConflictingContentType: {
		"Content-Type gives two different types or charsets",
		"Send Content-Type once, with one charset.",
	},
	LateCharset: {
		"the page's encoding is declared only after its first 1,024 bytes",
		"Put <meta charset> first in the head, or add the charset to Content-Type.",
	},
	CharsetInXMLOnly: {
		"the encoding of an HTML page is declared only in <?xml?>",
		"Put <meta charset> first in the head, or add the charset to Content-Type.",
	},
	InvalidUTF8: {
		"the page is UTF-8, but holds bytes that are not",
		"Look for \ufffd on the page, and save that text as UTF-8.",
	},
}

// All yields each defect of the set.
func (d Defects) All() iter.Seq[Defects] {
	return func(yield func(Defects) bool) {
		for rest := d; rest != 0; rest &= rest - 1 {
			if !yield(rest & -rest) {
				return
			}
		}
	}
}

// Cause says in a clause what is wrong. d is one defect.
func (d Defects) Cause() string { return defectTexts[d].cause }

// Fix says in a sentence what the site's owner can do. d is one defect.
func (d Defects) Fix() string { return defectTexts[d].fix }

// DefectsOf returns the defects that the transport has met in resp so far. Those
// of the body are known once it is read.
func DefectsOf(resp *http.Response) Defects {
	if body, ok := resp.Body.(interface{ Defects() Defects }); ok {
		return body.Defects()
	}
	return 0
}
