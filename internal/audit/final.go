package audit

// GoogleHops is how many redirects in a row Googlebot follows.
const GoogleHops = 10

// Final returns the URL at which the agent's redirects from p end, which is p itself
// if it has none, and how many they are. The URL is nil for a loop.
func (p *Page) Final() (last *Page, hops int) {
	if p.NextHop() == nil {
		return p, 0
	}
	chain, loops := p.Redirects()
	if loops {
		return nil, len(chain) - 1
	}
	return chain[len(chain)-1], len(chain) - 1
}

// ofFinal gives null for a loop, and for a URL that was not fetched.
func ofFinal(of func(last *Page, hops int) Value) func(*View, *Page) Value {
	return func(_ *View, p *Page) Value {
		last, hops := p.Final()
		if last == nil || p.Status() == 0 {
			return Value{}
		}
		return of(last, hops)
	}
}
