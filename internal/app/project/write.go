package project

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/crawlvet/crawlvet/internal/app/watch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/weburl"
)

//go:embed starter.toml
var starter string

// Starter returns a short, commented project file for some sites.
func Starter(addresses []string) (string, error) {
	var lines []string
	for _, address := range addresses {
		u, err := weburl.ParseInput(address)
		if err != nil || !strings.HasPrefix(u.Scheme(), "http") {
			return "", fmt.Errorf("%q is not the URL of a site", plain.WithoutCredentials(address))
		}
		if line := "url = " + literal(u.String()) + "\n"; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	heading, settings, _ := strings.Cut(starter, "\n\n")
	if len(lines) == 1 {
		return heading + "\n\n" + lines[0] + "\n" + settings, nil
	}
	return starter + "\n# The keys above are for all sites. Any of them can go under one [[site]] too.\n[[site]]\n" + strings.Join(lines, "\n[[site]]\n"), nil
}

// Create writes a new project file, and never replaces one.
func Create(path, text string) error {
	if _, err := Parse(path, []byte(text)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already, and was left as it is", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// Format returns the project file that equals a site: each key that differs from its
// default. A secret that is set is written as the name of its usual variable.
func Format(site watch.Site) string {
	var text strings.Builder
	defaults := watch.NewSite()
	usual := keysOf(&defaults)
	for i, o := range keysOf(&site) {
		value := reflect.ValueOf(o.Value).Elem()
		if reflect.DeepEqual(o.Value, usual[i].Value) || value.Kind() == reflect.Slice && value.Len() == 0 {
			continue
		}
		_ = editTexts(o, func(text string) (string, error) { return plain.WithoutCredentials(text), nil })
		written := literal(value.Interface())
		switch {
		case o.Secret != "":
			written = literal("$" + o.Secret)
		case slices.ContainsFunc(o.Texts(), hasPassword.MatchString):
			written = literal("$DATABASE_URL")
		case o.Name == urlKey && len(site.Seeds) == 1:
			written = literal(site.Seeds[0])
		}
		fmt.Fprintf(&text, "%s = %s\n", string(o.Name), written)
	}
	return text.String()
}

// literal writes one value as TOML.
func literal[T any](value T) string {
	line, _ := toml.Marshal(map[string]T{"k": value}) // every option's type has a form in TOML
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = "))
}

// replaceFile leaves the old text or the new, whatever happens.
func replaceFile(path string, text []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".crawlvet-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is gone once renamed
	_, err = file.Write(text)
	if err := errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
