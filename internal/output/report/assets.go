package report

import "embed"

// Assets are the styles and scripts, under "assets", that a page which shows
// [Report.WriteBody] must load after the theme. A server serves them as they are.
//
//go:embed assets
var Assets embed.FS

func asset(name string) string {
	content, _ := Assets.ReadFile("assets/" + name) // it was built in
	return string(content)
}
