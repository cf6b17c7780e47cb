import * as fields from '../kubernetes/class-fields.js';
import type * as k8s from '../kubernetes/class-objects.js';
import { objects, type SectionDescriptors, v1 } from './section-descriptor.js';

export interface ClassItems {
  namespaces: k8s.Namespace;
  priorityClasses: k8s.PriorityClass;
  runtimeClasses: k8s.RuntimeClass;
}

export const CLASS_SECTIONS: SectionDescriptors<ClassItems> = {
  namespaces: objects(fields.NAMESPACE, v1('', 'Namespace', 'namespaces')),
  priorityClasses: objects(
    fields.PRIORITY_CLASS,
    v1('scheduling.k8s.io', 'PriorityClass', 'priorityclasses'),
  ),
  runtimeClasses: objects(fields.RUNTIME_CLASS, v1('node.k8s.io', 'RuntimeClass', 'runtimeclasses')),
};
