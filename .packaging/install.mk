# Man pages, installation and packages.

PREFIX ?= /usr/local
DEB_MAINTAINER ?= The cellpipe developers <root@localhost>
ROOT = $(DESTDIR)$(PREFIX)
PAGES := $(FILTERS:%=$(BUILD)/man/cellpipe-%.1)
WRITTEN_PAGES := $(wildcard man/*.[157])
COMPLETIONS := share/bash-completion/completions
ARCHIVE := tar --sort=name --owner=0 --group=0 --exclude=__pycache__ --exclude=.snakemake
STAGE := $(BUILD)/deb/debian/cellpipe

# Where a page goes under the prefix.
page_path = share/man/man$(subst .,,$(suffix $1))/$(notdir $1)

.PHONY: man install uninstall dist deb

man: $(PAGES) ## write each program's man page into build/man/

$(BUILD)/man/cellpipe-%.1: $(BIN)/%
	@mkdir -p $(@D)
	$< --man > $@

# Names such as pca and plot belong to other software too, so only the scripts go on the PATH.
install: all man ## install under PREFIX (default /usr/local); honours DESTDIR
	install -D -t "$(ROOT)/libexec/cellpipe" $(PROGRAMS) $(SCRIPTS)
	install -d "$(ROOT)/bin"
	ln -sf $(SCRIPTS:bin/%=../libexec/cellpipe/%) "$(ROOT)/bin"
	@$(foreach page,$(PAGES) $(WRITTEN_PAGES),\
		install -D -m 644 $(page) "$(ROOT)/$(call page_path,$(page))" &&) true
	install -D -m 644 .packaging/completion.bash "$(ROOT)/$(COMPLETIONS)/cellpipe"
	ln -sf cellpipe "$(ROOT)/$(COMPLETIONS)/scmc"
	install -d "$(ROOT)/share/doc/cellpipe"
	$(ARCHIVE) -c $(wildcard LICENSE *.md man/*.md man/*.png examples) | \
		tar -x --no-same-owner -C "$(ROOT)/share/doc/cellpipe"

uninstall: ## remove what install put under PREFIX
	@$(RM) -r $(foreach path,libexec/cellpipe share/doc/cellpipe $(SCRIPTS) \
		$(SCRIPTS:bin/%=$(COMPLETIONS)/%) \
		$(foreach page,$(PAGES) $(WRITTEN_PAGES),$(call page_path,$(page))),"$(ROOT)/$(path)")

dist: ## write the source tarball into build/
	@mkdir -p $(BUILD)
	$(ARCHIVE) --transform 's,^,cellpipe-$(VERSION)/,S' -czf $(BUILD)/cellpipe-$(VERSION).tar.gz \
		Makefile LICENSE $(wildcard *.md) $(SCRIPTS) filters lib tests examples man \
		.ci .packaging .clang-format .clang-tidy .flake8 .gitignore

deb: all man ## write a Debian package into build/
	$(RM) -r $(BUILD)/deb
	umask 022 && $(MAKE) install DESTDIR=$(STAGE) PREFIX=/usr
	strip $(FILTERS:%=$(STAGE)/usr/libexec/cellpipe/%)
	gzip -9nr $(STAGE)/usr/share/man
	mv $(STAGE)/usr/share/doc/cellpipe/LICENSE $(STAGE)/usr/share/doc/cellpipe/copyright
	sed 's/@MAINTAINER@/$(DEB_MAINTAINER)/' .packaging/debian/control > $(STAGE)/../control
	printf 'cellpipe (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
		$(VERSION) '$(DEB_MAINTAINER)' "$$(date -R)" > $(STAGE)/../changelog
	install -d $(STAGE)/DEBIAN
	cd $(BUILD)/deb && dpkg-shlibdeps $(FILTERS:%=debian/cellpipe/usr/libexec/cellpipe/%) && \
		dpkg-gencontrol -Pdebian/cellpipe
	dpkg-deb --root-owner-group --build $(STAGE) $(BUILD)
