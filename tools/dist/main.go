// Command dist builds the release archives and their checksums. Run it from
// the top of the checkout:
//
//	go run ./tools/dist [-o FOLDER] [OS/ARCH...]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/crawlvet/crawlvet/internal/version"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	out := flag.String("o", "dist", "the folder to write to")
	flag.Parse()
	platforms := flag.Args()
	if len(platforms) == 0 {
		platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	}
	if err := release(*out, platforms); err != nil {
		log.Fatal(err)
	}
}

func release(out string, platforms []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "crawlvet-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	native, err := build(scratch, runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return err
	}
	documents, err := documents(native)
	if err != nil {
		return err
	}

	var sums []byte
	for _, platform := range platforms {
		goos, goarch, ok := strings.Cut(platform, "/")
		if !ok {
			return fmt.Errorf("%q is not a platform such as linux/amd64", platform)
		}
		name, archive, err := archiveFor(scratch, goos, goarch, documents)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func archiveFor(scratch, goos, goarch string, documents []file) (name string, archive []byte, err error) {
	path, err := build(scratch, goos, goarch)
	if err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	files := append([]file{{filepath.Base(path), binary, 0o755}}, documents...)
	folder := "crawlvet_" + version.Number + "_" + goos + "_" + goarch
	if goos == "windows" {
		archive, err = zipArchive(folder, files)
		return folder + ".zip", archive, err
	}
	archive, err = tarArchive(folder, files)
	return folder + ".tar.gz", archive, err
}

// build returns the path of a static binary that holds no path of this machine.
func build(scratch, goos, goarch string) (string, error) {
	path := filepath.Join(scratch, goos+"_"+goarch, "crawlvet")
	if goos == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/crawlvet")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building for %s/%s: %w\n%s", goos, goarch, err, output)
	}
	return path, nil
}

// documents returns what every archive holds beside the binary.
func documents(crawlvet string) ([]file, error) {
	var files []file
	for _, pattern := range []string{"LICENSE", "README.md", "CHANGELOG.md", "docs/*.*", "docs/*/*.*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, file{filepath.ToSlash(path), content, 0o644})
		}
	}
	for _, generated := range [][2]string{
		{"man/crawlvet.1", "man"},
		{"completions/crawlvet.bash", "completion bash"},
		{"completions/_crawlvet", "completion zsh"},
		{"completions/crawlvet.fish", "completion fish"},
		{"completions/crawlvet.ps1", "completion powershell"},
	} {
		content, err := exec.Command(crawlvet, strings.Fields(generated[1])...).Output()
		if err != nil {
			return nil, fmt.Errorf("crawlvet %s: %w", generated[1], err)
		}
		files = append(files, file{generated[0], content, 0o644})
	}
	return files, nil
}
