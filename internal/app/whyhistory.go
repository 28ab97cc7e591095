package app

import "github.com/crawlvet/crawlvet/internal/audit"

func (w *whyWriter) writeHistory(p *audit.Page) (err error) {
	const shownChanges = 10
	if w.history == nil {
		if w.history, err = w.view.URLHistory(w.snapshot); err != nil {
			return err
		}
	}
	changes, err := w.history.Changes(p)
	for i, change := range changes {
		if i == shownChanges && !w.all {
			w.line("History", "and %d more; --all lists them", len(changes)-i)
			break
		}
		w.line("History", "%s", change)
	}
	return err
}
