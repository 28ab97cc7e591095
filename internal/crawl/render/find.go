package render

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ErrNoBrowser is wrapped by Find's error when no browser is installed.
var ErrNoBrowser = errors.New("rendering needs Chromium, Chrome or Edge, and none was found")

// Find returns the path of the named browser or, for "", of an installed one.
// It prefers the headless shell, a build of Chromium that renders much faster.
func Find(name string) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("cannot run the browser %s: %w", name, errors.Unwrap(err))
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w. Install one (%s), or give its path with --browser", ErrNoBrowser, installCommand())
}

func candidates() []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell",
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"microsoft-edge", "microsoft-edge-stable", "msedge",
	}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			path := "/Applications/" + app + ".app/Contents/MacOS/" + app
			names = append(names, path, os.Getenv("HOME")+path)
		}
	case "windows":
		for _, app := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				names = append(names, filepath.Join(os.Getenv(folder), app))
			}
		}
	}
	return names
}

func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install Google.Chrome"
	}
	return "on Debian: apt install chromium-headless-shell; elsewhere, the package chromium or Google Chrome"
}
