package audit

func (a *auditor) checks() []func() { return nil }
