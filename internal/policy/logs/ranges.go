package logs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// Ranges are the addresses that an operator publishes.
type Ranges []netip.Prefix

func (r Ranges) contains(address netip.Addr) bool {
	return slices.ContainsFunc(r, func(p netip.Prefix) bool { return p.Contains(address) })
}

const maxRangesFile = 16 << 20

// ReadRanges reads an operator's JSON file, or text with a range or address on each
// line. A range that is lost would make real hits fake, so any fault is an error.
func ReadRanges(r io.Reader) (Ranges, error) {
	content, err := io.ReadAll(io.LimitReader(textfile.Decoded(r), maxRangesFile+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxRangesFile {
		return nil, textfile.OverLimit("the file", maxRangesFile)
	}
	entries, err := rangeEntries(strings.TrimSpace(string(content)))
	if err != nil {
		return nil, err
	}
	var ranges Ranges
	for _, entry := range entries {
		prefix, err := netip.ParsePrefix(entry)
		if address, addressErr := netip.ParseAddr(entry); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%.60q is not a range such as 192.0.2.0/24", entry)
		}
		ranges = append(ranges, prefix)
	}
	if ranges == nil {
		return nil, errors.New(`it holds no range: give the operator's file, which has "prefixes", or a range on each line`)
	}
	return ranges, nil
}

func rangeEntries(text string) (entries []string, err error) {
	if !strings.HasPrefix(text, "{") {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line, _, _ = strings.Cut(line, "#")
			entries = append(entries, strings.Fields(strings.NewReplacer(",", " ", ";", " ", `"`, " ").Replace(line))...)
		}
		return entries, nil
	}
	var file struct {
		Prefixes []struct{ IPv4Prefix, IPv6Prefix string }
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, fmt.Errorf("its JSON cannot be read: %w", err)
	}
	for i, p := range file.Prefixes {
		found := strings.Fields(p.IPv4Prefix + " " + p.IPv6Prefix)
		if len(found) == 0 {
			return nil, fmt.Errorf("prefix number %d has neither ipv4Prefix nor ipv6Prefix", i+1)
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

func downloadRanges(ctx context.Context, client *http.Client, url string) (Ranges, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d", url, response.StatusCode)
	}
	ranges, err := ReadRanges(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	return ranges, nil
}
