package urllist

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
)

const (
	maxSharedStrings = 20_000_000
	sharedInMemory   = 32 << 20 // bytes of text; the rest goes to a temporary file
)

// sharedStrings is a workbook's table of texts, which its cells name by index.
type sharedStrings struct {
	ends    []uint32 // where each text ends; a workbook is under 4 GiB
	recent  []byte   // the texts from the offset spilled on
	spilled uint32
	spill   *os.File
	damage  error // why the table ends early
}

func (s *sharedStrings) add(text string) (err error) {
	if len(s.ends) == maxSharedStrings {
		return fmt.Errorf("the workbook has over the limit of %d different texts", maxSharedStrings)
	}
	s.recent = append(s.recent, text...)
	s.ends = append(s.ends, s.spilled+uint32(len(s.recent)))
	if len(s.recent) < sharedInMemory {
		return nil
	}
	if s.spill == nil {
		if s.spill, err = os.CreateTemp("", "crawlvet-*.txt"); err != nil {
			return err
		}
	}
	if _, err = s.spill.Write(s.recent); err == nil {
		s.spilled, s.recent = s.spilled+uint32(len(s.recent)), s.recent[:0]
	}
	return err
}

func (s *sharedStrings) get(index string) (string, error) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", cmp.Or(s.damage, errors.New("the workbook is damaged here: a cell's text is missing"))
	}
	start, end := uint32(0), s.ends[i]
	if i > 0 {
		start = s.ends[i-1]
	}
	if start >= s.spilled {
		return string(s.recent[start-s.spilled : end-s.spilled]), nil
	}
	text := make([]byte, end-start)
	_, err = s.spill.ReadAt(text, int64(start))
	return string(text), err
}

func (s *sharedStrings) close() {
	if s.spill != nil {
		s.spill.Close()
		os.Remove(s.spill.Name())
	}
}
