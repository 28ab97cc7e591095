package urllist

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// MaxLine is the most bytes in one line or quoted cell.
const MaxLine = 1 << 20

type line struct {
	number int
	text   string
}

// lines splits text at LF, CRLF or CR. It makes one string of each block that
// it reads, so a line costs no allocation.
type lines struct {
	in      io.Reader // nil once it has ended
	err     error     // why it ended, unless by io.EOF
	buf     []byte
	block   string
	hasCR   bool
	number  int
	pending []line // put back, the next one last
}

func (s *lines) next() (line, bool) {
	if n := len(s.pending) - 1; n >= 0 {
		next := s.pending[n]
		s.pending = s.pending[:n]
		return next, true
	}
	for {
		end, width := s.lineEnd()
		switch {
		case end > MaxLine || end < 0 && len(s.block) > MaxLine+1:
			s.in, s.block, s.err = nil, "", fmt.Errorf("line %d is over the limit of 1 MiB", s.number+1)
			return line{}, false
		case end < 0 && s.in != nil:
			s.fill()
			continue
		case end < 0 && (s.block == "" || s.err != nil):
			// What an error cut short is not a line.
			return line{}, false
		case end < 0:
			end = len(s.block)
		}
		s.number++
		text := s.block[:end]
		s.block = s.block[end+width:]
		return line{s.number, text}, true
	}
}

func (s *lines) lineEnd() (end, width int) {
	if !s.hasCR {
		if end = strings.IndexByte(s.block, '\n'); end < 0 {
			return -1, 0
		}
		return end, 1
	}
	// A block has at least one line end in most windows, so neither search runs far.
	for from := 0; from < len(s.block); from += 256 {
		window := s.block[from:min(from+256, len(s.block))]
		lf := strings.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		cr := strings.IndexByte(window, '\r')
		switch end = from + cr; {
		case cr < 0 && lf >= 0:
			return from + lf, 1
		case cr < 0:
		case end+1 == len(s.block) && s.in != nil:
			return -1, 0 // its LF may be yet to come
		case strings.HasPrefix(s.block[end:], "\r\n"):
			return end, 2
		default:
			return end, 1
		}
	}
	return -1, 0
}

func (s *lines) fill() {
	s.buf = slices.Grow(append(s.buf[:0], s.block...), 32<<10)
	// Asking for as much again as is waiting keeps a long line from taking quadratic time.
	s.buf = slices.Grow(s.buf, len(s.block))
	kept := len(s.buf)
	var err error
	for err == nil && len(s.buf) <= 2*kept && len(s.buf) < cap(s.buf) {
		var n int
		n, err = s.in.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
	}
	s.block = string(s.buf)
	s.hasCR = strings.IndexByte(s.block, '\r') >= 0
	if err != nil {
		s.in = nil
		if errors.Is(err, io.ErrUnexpectedEOF) {
			s.err = errors.New("the compressed file is cut short")
		} else if err != io.EOF {
			s.err = err
		}
	}
}

// unread puts lines back, to come next in the same order.
func (s *lines) unread(taken []line) {
	for _, l := range slices.Backward(taken) {
		s.pending = append(s.pending, l)
	}
}

// sample returns the first lines that are not empty, and leaves them to be read.
func (s *lines) sample() []line {
	const most = 2000
	var taken []line
	for size := 0; len(taken) < most && size < MaxLine; {
		next, ok := s.next()
		if !ok {
			break
		}
		// One empty line is kept of each run: it can end a table.
		if trim(next.text) != "" || len(taken) > 0 && trim(taken[len(taken)-1].text) != "" {
			taken = append(taken, next)
			size += len(next.text)
		}
	}
	s.unread(taken)
	return taken
}
