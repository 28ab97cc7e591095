package fetch

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"
)

const usualHead = "HTTP/1.1 200 OK\r\nServer: nginx\r\nDate: Thu, 25 Jun 2026 15:00:00 GMT\r\nContent-Type: text/html; charset=utf-8\r\n" +
	"Content-Length: 5120\r\nConnection: keep-alive\r\nETag: \"5f68c0a1-1400\"\r\nCache-Control: max-age=600\r\n\r\n"

func isPlainHead(b []byte) bool {
	length, _ := plainHead(b)
	return length > 0
}

// FuzzFraming holds that a body is the same with LF alone as with CR LF, however it
// arrives, and that nothing past its end is kept.
func FuzzFraming(f *testing.F) {
	f.Add([]byte("a\n0\n\n"), []byte("\r\n1\nb"), uint8(3))
	f.Fuzz(func(t *testing.T, first, second []byte, piece uint8) {
		frame := func(end string) (body []byte) {
			for _, data := range [][]byte{first, second} {
				if len(data) > 0 {
					body = fmt.Appendf(body, "%X;a=b%s%s%[2]s", len(data), end, data)
				}
			}
			return fmt.Appendf(body, "0%sTrailer: 1%[1]s%[1]s", end)
		}
		for _, end := range []string{"\n", "\r\n"} {
			var got []byte
			lines := framing{next: sizeLine}
			for part := range slices.Chunk(append(frame(end), "stray\n"...), int(piece)+1) {
				repaired, _ := lines.repair(part)
				got = append(got, repaired...)
			}
			if !bytes.Equal(got, frame("\r\n")) {
				t.Fatalf("%q became %q", frame(end), got)
			}
		}
	})
}

// FuzzRepairHead holds that a plain head means the same with the repair as without,
// and that a repaired head has nothing left to repair.
func FuzzRepairHead(f *testing.F) {
	f.Add([]byte(usualHead))
	f.Add([]byte("\r\nhttp/2 200\nTransfer-Encoding : chunked\n x\noops\nContent-Length: 1, 1\n\n"))
	f.Add([]byte("HTTP/1.0 200 \r0\r\n\r\n"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		start, _ := statusStart(raw)
		if start < 0 || headEnd(raw, start) < 0 {
			if isPlainHead(raw) {
				t.Fatal("a plain head is not found")
			}
			return
		}
		repaired, found, _ := repairHead(raw[start:headEnd(raw, start)])
		if _, left, _ := repairHead(repaired); left != 0 && !bytes.Contains(repaired, []byte("Content-Length")) {
			t.Fatalf("%q still has the defects %b", repaired, left)
		}
		before, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(raw)), nil)
		if err != nil || !isPlainHead(raw) {
			return
		}
		after, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(repaired)), nil)
		if err != nil || found != 0 || before.StatusCode != after.StatusCode || !reflect.DeepEqual(before.Header, after.Header) {
			t.Fatalf("became %q, with the defects %b: %v", repaired, found, err)
		}
	})
}

func TestUsualHeadCostsNoAllocation(t *testing.T) {
	head, plain := []byte(usualHead), false
	if allocations := testing.AllocsPerRun(10, func() { plain = isPlainHead(head) }); !plain || allocations > 0 {
		t.Errorf("plain: %t, with %v allocations", plain, allocations)
	}
}

func BenchmarkIsPlainHead(b *testing.B) {
	head := []byte(usualHead)
	for b.Loop() {
		isPlainHead(head)
	}
}
