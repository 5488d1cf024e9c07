#include "binding.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "locks.h"

/* An import is one slot of the GOT in which a loaded object keeps the address of a hooked function. */
struct import {
  const struct binding *binding;
  const char *name, *importer, *version;
  any_function **slot;
  /* is_call: the slot belongs to the PLT, so the program does not use it as a pointer to the function. */
  bool read_only, is_call;
  struct hdf5 *library;
  bool led_to_hook;
};

struct imports {
  /* With past_loader, HDF5's imports of the I/O functions of libc are listed too, without a binding. Under
   * RTLD_DEEPBIND they bypass the hooks of system.c. */
  bool past_loader;
  /* With a name, only the imports of that symbol are listed, and only of the object that holds the address inside. */
  const char *name;
  uintptr_t inside;
  struct import *all;
  size_t count;
};

/* The tables of one object's dynamic section. */
struct dynamic {
  uintptr_t base, read_only_start, read_only_end;
  const char *name, *strings;
  const ElfW(Sym) *symbols;
  const ElfW(Half) *versions;
  const ElfW(Verneed) *needed;
  const ElfW(Rela) *calls, *data;
  size_t calls_bytes, data_bytes;
};

static void read_entry(struct dynamic *d, const ElfW(Dyn) *entry) {
  /* The loader has added the base to some of the addresses. */
  const void *address = (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < d->base ? d->base : 0));
  switch (entry->d_tag) {
  case DT_STRTAB: d->strings = address; break;
  case DT_SYMTAB: d->symbols = address; break;
  case DT_VERSYM: d->versions = address; break;
  case DT_VERNEED: d->needed = address; break;
  case DT_JMPREL: d->calls = address; break;
  case DT_PLTRELSZ: d->calls_bytes = entry->d_un.d_val; break;
  case DT_RELA: d->data = address; break;
  case DT_RELASZ: d->data_bytes = entry->d_un.d_val; break;
  }
}

/* version_of returns the version that an object asks of a symbol, or NULL. */
static const char *version_of(const struct dynamic *d, size_t symbol) {
  enum { INDEX_BITS = 0x7fff };
  const ElfW(Verneed) *file = d->versions ? d->needed : NULL;
  for (; file; file = file->vn_next ? (const void *)((const char *)file + file->vn_next) : NULL) {
    const ElfW(Vernaux) *version = (const void *)((const char *)file + file->vn_aux);
    for (int i = 0; i < file->vn_cnt; i++, version = (const void *)((const char *)version + version->vna_next))
      if (version->vna_other == (d->versions[symbol] & INDEX_BITS)) return d->strings + version->vna_name;
  }
  return NULL;
}

const struct binding *binding_named(const char *name) {
  /* Most imports of HDF5 itself are its private functions, such as H5D__read and H5SL_insert. */
  if (name[0] != 'H' || name[1] != '5' || !name[2] || name[strspn(name + 2, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 2] == '_')
    return NULL;
  for (const struct binding *b = hooks.all; b < hooks.all + hooks.count; b++)
    if (b->name[2] == name[2] && b->name[3] == name[3] && !strcmp(b->name, name)) return b;
  return NULL;
}

static bool is_counted_io(const char *name) {
  static const char *const names[] = {"read", "write", "pread", "pread64", "pwrite", "pwrite64", "close"};
  for (size_t i = 0; i < COUNT(names); i++)
    if (!strcmp(names[i], name)) return true;
  return false;
}

static void add_imports(struct imports *found, const struct dynamic *d, const ElfW(Rela) *first, size_t bytes) {
  bool takes_libc = found->past_loader && strstr(d->name, "libhdf5") && !strstr(d->name, "libhdf5lab");
  for (const ElfW(Rela) *r = first; first && r < first + bytes / sizeof *r; r++) {
    size_t symbol = ELF64_R_SYM(r->r_info);
    if (!symbol) continue;
    const char *name = d->strings + d->symbols[symbol].st_name;
    const struct binding *binding = found->name ? NULL : binding_named(name);
    if (found->name ? strcmp(name, found->name) != 0 : !binding && !(takes_libc && is_counted_io(name))) continue;
    if (!(found->all = realloc(found->all, (found->count + 1) * sizeof *found->all))) give_up("out of memory");
    uintptr_t slot = d->base + r->r_offset;
    bool read_only = d->read_only_start <= slot && slot < d->read_only_end;
    found->all[found->count++] = (struct import){binding, name, d->name, version_of(d, symbol), (any_function **)slot,
                                                 read_only, first == d->calls, NULL, false};
  }
}

static int scan_object(struct dl_phdr_info *object, size_t size, void *found) {
  struct dynamic d = {.base = object->dlpi_addr, .name = object->dlpi_name};
  uintptr_t page_mask = -(uintptr_t)sysconf(_SC_PAGESIZE);
  uintptr_t inside = ((struct imports *)found)->inside;
  bool is_wanted = !inside;
  (void)size;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    uintptr_t start = d.base + part->p_vaddr;
    if (part->p_type == PT_LOAD) {
      is_wanted = is_wanted || (start <= inside && inside < start + part->p_memsz);
    } else if (part->p_type == PT_GNU_RELRO) {
      d.read_only_start = start & page_mask;
      d.read_only_end = (start + part->p_memsz) & page_mask;
    } else if (part->p_type == PT_DYNAMIC) {
      for (const ElfW(Dyn) *entry = (const void *)start; entry->d_tag != DT_NULL; entry++) read_entry(&d, entry);
    }
  }
  if (!is_wanted) return 0;
  add_imports(found, &d, d.calls, d.calls_bytes);
  add_imports(found, &d, d.data, d.data_bytes);
  return 0;
}

static void *look_up(void *scope, const struct import *i) {
  return i->version ? dlvsym(scope, i->binding->name, i->version) : loaders_dlsym()(scope, i->binding->name);
}

/* intended_library follows the loader: the global scope first, then what the importer itself is linked with. */
static struct hdf5 *intended_library(const struct import *i) {
  struct hdf5 *h = library_defining(i->slot);
  if (h) return h; /* HDF5 calls some of its own functions */
  void *function = look_up(RTLD_NEXT, i);
  if (function) {
    h = library_defining(function);
    return h ? h : global_library(); /* the lookup has found a profiler's wrapper */
  }
  void *importer = open_loaded(i->importer);
  if (!importer) return NULL;
  function = look_up(importer, i);
  dlclose(importer);
  return function ? library_defining(function) : NULL;
}

/* leads_to_hook is false for an import that was pointed at an entry before, or that another tool has taken. */
static bool leads_to_hook(const struct import *i) {
  if (*i->slot == i->binding->exported) return true;
  bool unresolved = object_at((void *)*i->slot).start == object_at(i->slot).start;
  return unresolved && dlsym(RTLD_DEFAULT, i->binding->name) == (void *)i->binding->exported;
}

/* Other threads may be calling through the slot. */
static void point_at(const struct import *i, any_function *function) {
  size_t page_bytes = sysconf(_SC_PAGESIZE);
  void *page = (void *)((uintptr_t)i->slot & -page_bytes);
  if (i->read_only && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0)
    give_up("the calls of %s cannot be led to the HDF5 that they are meant for", i->importer);
  STORE(*i->slot, function);
  if (i->read_only) mprotect(page, page_bytes, PROT_READ);
}

void *bound_import(const struct hdf5 *h, const char *name) {
  struct imports found = {.name = name, .inside = h->start};
  walk_objects(scan_object, &found);
  uintptr_t target = found.count ? (uintptr_t)LOAD(*found.all->slot) : 0;
  free(found.all);
  return h->start <= target && target < h->end ? NULL : (void *)target;
}

void bind_import(uintptr_t inside, const char *name, void *function) {
  struct imports found = {.name = name, .inside = inside};
  walk_objects(scan_object, &found);
  take_lock();
  for (struct import *i = found.all; i < found.all + found.count; i++) point_at(i, (any_function *)function);
  drop_lock();
  free(found.all);
}

static struct hdf5 *in_use[MOST_LIBRARIES];

struct hdf5 *library_at(int index) { return LOAD(in_use[index]); }

any_function *entry_of(struct hdf5 *h, const struct binding *b) {
  STORE(in_use[h->index], h);
  return b->entries[h->index];
}

void bind_linked(const struct linked_symbol *symbols) {
  struct hdf5 *h = add_linked_library(symbols);
  if (!h) return;
  in_use[h->index] = h;
  for (const struct binding *b = hooks.all; b < hooks.all + hooks.count; b++) {
    symbol_of(h, NULL, b->name); /* it ends a program whose calls would be missed */
    for (const struct linked_symbol *s = symbols; s->target; s++)
      if (!strcmp(s->name, b->name)) *s->target = (void *)b->entries[h->index];
  }
}

/* only_member returns the library of a set, given as bits, or NULL if it has several or none. */
static struct hdf5 *only_member(unsigned set) {
  return set && !(set & (set - 1)) ? library_at(__builtin_ctz(set)) : NULL;
}

static unsigned add_library(unsigned set, struct hdf5 *h) {
  if (h) STORE(in_use[h->index], h);
  return h ? set | 1u << h->index : set;
}

/* What a scan found, as bit sets of libraries: all of them, those that the current call may be meant for, and the one
 * that the calling object imports. */
struct choice {
  unsigned all, possible, of_caller;
};

/* The libraries that the newest scan found, and the number of objects that had been loaded by then. */
static unsigned scanned_libraries;
static unsigned long long scanned_loads;

/* redirect needs the lock. It skips the imports that another thread has redirected since they were found. */
static void redirect(struct imports found, const struct binding *called, struct loaded caller, struct choice *c) {
  for (struct import *i = found.all; i < found.all + found.count; i++) {
    if (!i->led_to_hook || *i->slot == i->binding->entries[i->library->index]) continue;
    if (i->binding == called) c->possible = add_library(c->possible, i->library);
    if (i->binding == called && caller.start <= (uintptr_t)i->slot && (uintptr_t)i->slot < caller.end)
      c->of_caller = add_library(0, i->library);
    point_at(i, i->binding->entries[i->library->index]);
  }
}

/* scan asks the loader with no lock held: a thread that is loading a library holds the loader's lock, and comes here
 * too if a constructor calls HDF5. */
static struct choice scan(const struct binding *called, void *return_address,
                          unsigned long long loads) {
  struct imports found = {0};
  struct choice c = {.all = add_library(0, global_library())};
  struct loaded caller = object_at(return_address);
  walk_objects(scan_object, &found);
  for (struct import *i = found.all; i < found.all + found.count; i++)
    c.all = add_library(c.all, i->library = intended_library(i));
  for (struct import *i = found.all; i < found.all + found.count; i++)
    i->led_to_hook = i->library && (!only_member(c.all) || (i->is_call && !i->read_only)) && leads_to_hook(i);
  take_lock();
  redirect(found, called, caller, &c);
  if (loads > scanned_loads) {
    __atomic_store_n(&scanned_libraries, c.all, __ATOMIC_RELEASE);
    __atomic_store_n(&scanned_loads, loads, __ATOMIC_RELEASE);
  }
  drop_lock();
  free(found.all);
  dlerror(); /* a lookup that failed here is not the program's */
  return c;
}

static unsigned libraries_with_id(unsigned set, hid id) {
  for (int i = 0; id && i < MOST_LIBRARIES; i++)
    if (set & 1u << i && library_at(i)->H5Iis_valid(id) <= 0) set &= ~(1u << i);
  return set;
}

/* choose decides the one call that was under way before its import was pointed at an entry. A call that came through
 * no import at all used an address from dlsym, which finds the global library. */
static struct hdf5 *choose(struct choice c, hid id) {
  struct hdf5 *h = only_member(c.all);
  if (!h) h = only_member(c.possible);
  if (!h) h = only_member(libraries_with_id(c.possible ? c.possible : c.all, id));
  if (!h) h = c.possible ? only_member(c.of_caller) : global_library();
  return h;
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = object->dlpi_adds;
  return 1;
}

struct hdf5 *library_for(const struct binding *called, void *return_address, hid id) {
  unsigned long long loads;
  walk_objects(count_loads, &loads);
  struct choice c = __atomic_load_n(&scanned_loads, __ATOMIC_ACQUIRE) == loads
                        ? (struct choice){.all = __atomic_load_n(&scanned_libraries, __ATOMIC_ACQUIRE)}
                        : scan(called, return_address, loads);
  struct hdf5 *h = choose(c, id);
  if (!h && !c.all) give_up("%s was called, but the program's HDF5 library cannot be found", called->name);
  if (!h)
    give_up("the program has several HDF5 libraries, and it is not clear for which of them a call of %s is meant. "
            "Link all of its parts with one HDF5", called->name);
  return h;
}

/* With lazy binding, an import that has not been used yet points into the importer's own PLT. */
static bool is_past_hooks(const struct import *i, const void *own_function) {
  void *target = (void *)LOAD(*i->slot);
  return target == own_function || object_at(target).start == object_at(i->slot).start;
}

void bind_past_loader(void) {
  static unsigned long long bound_loads;
  unsigned long long loads;
  walk_objects(count_loads, &loads);
  if (__atomic_exchange_n(&bound_loads, loads, __ATOMIC_RELAXED) == loads) return;
  struct imports found = {.past_loader = true};
  walk_objects(scan_object, &found);
  for (struct import *i = found.all; i < found.all + found.count; i++) {
    void *importer = open_loaded(i->importer), *own = importer ? loaders_dlsym()(importer, i->name) : NULL;
    struct hdf5 *h = own && i->binding ? library_defining(own) : NULL;
    /* An import that is still unused may be meant for the global library. Then it reaches the hook by itself. */
    bool is_own = h && (!global_library() || global_library() == h || (void *)LOAD(*i->slot) == own);
    if (own && (is_own || !i->binding) && is_past_hooks(i, own)) {
      any_function *function = h ? entry_of(h, i->binding) : (any_function *)dlsym(RTLD_DEFAULT, i->name);
      take_lock();
      point_at(i, function);
      drop_lock();
    }
    if (importer) dlclose(importer);
  }
  free(found.all);
}

/* function_behind returns what an import leads to, or will once it is used. */
static void *function_behind(const struct import *i) {
  void *target = (void *)LOAD(*i->slot);
  if (!i->is_call || object_at(target).start != object_at(i->slot).start) return target;
  void *importer = open_loaded(i->importer);
  if (!importer) return NULL;
  target = look_up(importer, i);
  dlclose(importer);
  return target;
}

void bind_unhooked(void) {
  struct imports found = {0};
  walk_objects(scan_object, &found);
  for (struct import *i = found.all; i < found.all + found.count; i++) {
    if (LOAD(*i->slot) == NULL || library_defining(i->slot)) continue;
    void *function = function_behind(i);
    struct hdf5 *h = function ? library_defining(function) : NULL;
    if (!h || function != loaders_dlsym()(h->own, i->name)) continue;
    take_lock();
    point_at(i, entry_of(h, i->binding));
    drop_lock();
  }
  free(found.all);
  dlerror(); /* a lookup that failed here is not the program's */
}
