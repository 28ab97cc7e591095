package checks

import "github.com/crawlvet/crawlvet/internal/read/page"

func (c *Check) NeededFacts() page.FactSet { return c.neededFacts() }
