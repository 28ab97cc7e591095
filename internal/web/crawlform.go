package web

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/app/folder"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// optionGroup is a part of the form that starts a crawl.
type optionGroup struct {
	Title string
	// from names the structs and the single options that the part takes in.
	from   []string
	Fields []optionField
}

type optionField struct {
	Name, Label, Help, Default string
	Control                    string // switch, line or lines
	On, Secret                 bool
}

// optionGroups sorts the options into parts. Those of a struct that no part names get one of their own.
func optionGroups(options []option.Option) []optionGroup {
	groups := []optionGroup{
		{Title: "Limits and pace", from: []string{"Limits", "Pace"}},
		{Title: "Scope", from: []string{"Scope"}},
		{Title: "Rendering", from: []string{"Rendering", "Screen", "Chromium"}},
		{Title: "Staging and sign-in", from: []string{"Secrets", "Network", "robots", "obey"}},
		{Title: "Extraction", from: []string{"extract"}},
		{Title: "A list of URLs", from: []string{"Lists"}},
		{Title: "Findings", from: []string{"Gate", "agent"}},
		{Title: "Store and runs", from: []string{"Location", "Work", ""}},
	}
	for _, o := range options {
		placeOf := func(name string) int {
			return slices.IndexFunc(groups, func(g optionGroup) bool { return slices.Contains(g.from, name) })
		}
		i := placeOf(string(o.Name))
		if i < 0 {
			i = placeOf(o.Group)
		}
		if i < 0 {
			i, groups = len(groups), append(groups, optionGroup{Title: o.Group, from: []string{o.Group}})
		}
		groups[i].Fields = append(groups[i].Fields, fieldFor(o))
	}
	return slices.DeleteFunc(groups, func(g optionGroup) bool { return g.Fields == nil })
}

// forTerminals matches the parts of a help that are not true of a form.
var forTerminals = regexp.MustCompile(`; (may )?repeats?| \(or \$[^)]*\)|; - is standard input|, or a postgres:// URL|, with exit status 3,|[<>]`)

func fieldFor(o option.Option) optionField {
	f := optionField{
		Name: string(o.Name), Label: labelOf(o.Name), Control: "line", Secret: o.Secret != "",
		Help: plain.Sentence(forTerminals.ReplaceAllString(o.Help, "")),
	}
	if value := strings.Join(o.Words(), ", "); value != "0" && value != "0s" && !o.TakesPath() {
		f.Default = value
	}
	switch value := o.Value.(type) {
	case *bool:
		f.Control, f.On = "switch", *value
	case *[]string:
		f.Control, f.Help = "lines", f.Help+" One a line."
	}
	if o.TakesPath() {
		f.Help += " It lies in this folder."
	}
	return f
}

// labelOf stays close to the option's name, by which the docs know it.
func labelOf(name option.Name) string {
	words := strings.ReplaceAll(string(name), "-", " ")
	if words == "" {
		return ""
	}
	return cmp.Or(map[string]string{"db": "DB", "ca": "CA"}[words], strings.ToUpper(words[:1])+words[1:])
}

// inFormsWords calls options by their labels, and makes a sentence of each line.
func inFormsWords(err error) error {
	if err == nil {
		return nil
	}
	var sentences []string
	for line := range strings.SplitSeq(option.Reword(err, func(name option.Name) string { return "“" + labelOf(name) + "”" }).Error(), "\n") {
		sentences = append(sentences, plain.Sentence(line))
	}
	return errors.New(strings.Join(sentences, " "))
}

type equalsAnswer struct {
	folder.Equals
	// Problem says why the form has no equal. Fields are the options to mend.
	Problem string        `json:"problem"`
	Fields  []option.Name `json:"fields"`
}

func (s *server) equals(_ *http.Request, form folder.Form) (answer equalsAnswer, _ error) {
	var err error
	if answer.Equals, err = s.Folder.Equals(form); err != nil {
		answer.Problem = plain.Text(inFormsWords(err).Error())
	}
	for _, named := range option.Errors(err) {
		answer.Fields = append(answer.Fields, named.Name())
	}
	return answer, nil
}

func (s *server) again(r *http.Request, ref folder.Ref) (folder.Form, error) {
	return s.Folder.FormOf(r.Context(), ref)
}

// begin answers with the ID of the crawl's task.
func (s *server) begin(r *http.Request, form folder.Form) (string, error) {
	id, err := s.Folder.Start(r.Context(), form)
	return id, inFormsWords(err)
}

// save answers with the path of the new project file.
func (s *server) save(_ *http.Request, form folder.Form) (string, error) {
	path, err := s.Folder.Save(form)
	return path, inFormsWords(err)
}
