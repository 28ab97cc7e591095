package project

// Files returns what the project's options name as files, such as its lists and stores.
func (p *Project) Files() (paths []string) {
	for i := range p.Sites {
		for _, o := range keysOf(&p.Sites[i].Site) {
			if o.TakesPath() {
				paths = append(paths, o.Texts()...)
			}
		}
	}
	return paths
}
