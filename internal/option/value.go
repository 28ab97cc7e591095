package option

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is a length of time, which a user writes as 10m or 1h30m.
type Duration time.Duration

// MarshalText gives the text that UnmarshalText reads.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText reads a time with its unit.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return errors.New("give a time with its unit, such as 30s, 10m or 2h")
	}
	*d = Duration(parsed)
	return nil
}

// Size is a number of bytes, which a user writes as 500000, 100KiB or 2MB.
type Size int64

// MarshalText gives a unit only where that loses nothing.
func (s Size) MarshalText() ([]byte, error) {
	rounded := humanize.Bytes(uint64(s))
	if exact, err := humanize.ParseBytes(rounded); err == nil && Size(exact) == s {
		return []byte(rounded), nil
	}
	return strconv.AppendInt(nil, int64(s), 10), nil
}

// UnmarshalText reads a size, with or without a unit.
func (s *Size) UnmarshalText(text []byte) error {
	parsed, err := humanize.ParseBytes(string(text))
	if err != nil || parsed > math.MaxInt64 {
		return errors.New("give a size such as 500000, 100KiB or 2MB")
	}
	*s = Size(parsed)
	return nil
}
